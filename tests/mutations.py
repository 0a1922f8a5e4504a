"""Random damage to a file's bytes, after which it must be used or get our own error."""

from hypothesis import given
from hypothesis import strategies as st

from boostsvm import BoostSVMError

PIECES = [
    b"",
    b" ",
    b"\n",
    b",",
    b";",
    b":",
    b"\t",
    b'"',
    b"'",
    b"#",
    b"%",
    b"{",
    b"}",
    b"?",
    b"-",
    b"e",
    b"9" * 25,
    b"\xff",
    b"\0",
    b"@data",
    b"nan",
    b"\\",
    b"\x0c",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 9, 400]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)


def mutated(content, changes):
    for share, length, piece in changes:
        place = int(share * len(content))
        content = content[:place] + piece + content[place + length :]
    return content


def unless_refused(action, *arguments):
    try:
        return action(*arguments)
    except BoostSVMError:
        return None


def assert_some_pass(check, *strategies):
    """Run `check`, which tells whether its input was taken. Refusing them all is a failure."""
    taken = []

    @given(st.tuples(*strategies))
    def run(arguments):
        taken.append(check(*arguments))

    run()
    assert any(taken)
    assert not all(taken)
