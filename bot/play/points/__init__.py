"""What wins earn: points, the tables that add them up, and each player's records."""
