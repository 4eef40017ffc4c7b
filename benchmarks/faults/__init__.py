"""What the store does under kills, many writers and upkeep."""
