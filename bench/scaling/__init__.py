"""How the costs of a whole `silt run` grow with its size: see bench/scale."""
