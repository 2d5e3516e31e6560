"""The `neighbours` system, Nakov and Kozareva's."""
