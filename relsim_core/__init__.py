"""RelSim: classify and explain semantic relations between nominals."""
