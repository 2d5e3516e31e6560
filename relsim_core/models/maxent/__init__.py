"""The `maxent` system, paper B's."""
