from depot.stock import *
