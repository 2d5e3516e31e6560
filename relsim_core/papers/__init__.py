"""The tables of Nakov and Kozareva (2011) and of Jamison (2011), and their published figures."""
