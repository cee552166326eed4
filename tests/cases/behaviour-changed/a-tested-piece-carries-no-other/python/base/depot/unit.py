def ship(weight, days):
    cost = 5
    cost += weight
    note = "late"
    if days < 3:
        note = "soon"
    return cost, note
