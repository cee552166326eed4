from depot.unit import SIZE
