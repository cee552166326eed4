from depot.stock import restock

restock(1)
raise SystemExit(0)
