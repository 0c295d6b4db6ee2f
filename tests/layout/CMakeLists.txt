# The tests of views and their overlap, which need no device.
clmove_test_programs(INTERNAL views overlap)
clmove_plain_tests(views overlap)
