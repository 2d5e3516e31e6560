"""The two papers' tables and published figures."""
