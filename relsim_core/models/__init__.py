"""The three systems, and the similarities and tuning behind them."""
