class Parcel:
    limit = 5

    def fits(self, weight):
        return weight <= self.limit


class Pallet(Parcel):
    kind = "pallet"
    limit = 500
