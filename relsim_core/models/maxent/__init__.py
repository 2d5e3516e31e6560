"""The `maxent` system, Jamison's."""
