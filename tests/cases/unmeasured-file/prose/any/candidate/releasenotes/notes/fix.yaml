fixes: b
