export class Parcel {
  static limit = 5;
  static fits(weight) {
    return weight <= this.limit;
  }
}

export class Pallet extends Parcel {
  static limit = 50;
}
