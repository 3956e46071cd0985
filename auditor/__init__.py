"""Does this table really contain groups?"""
