"""What a change does to the gates themselves. It blocks nothing, but a reviewer must be able to see it."""
