"""Times silt against LAMMPS and GROMACS. Run it through bench/peers."""
