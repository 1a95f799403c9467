"""Holds silt's mud against what is known of real mud."""
