"""The mutation floor: are the tests weaker after the change than before it?"""
