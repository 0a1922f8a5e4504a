"""Ways to train SVMs and join them. `settings.METHODS` lists the files that define one."""
