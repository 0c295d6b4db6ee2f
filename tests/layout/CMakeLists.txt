clmove_test_programs(INTERNAL views overlap)
clmove_plain_tests(views overlap)
