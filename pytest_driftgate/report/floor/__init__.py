"""What every format says of the mutation floor: its survivors in groups, and the words for them."""
