from boostsvm.cli.main import run

run()
