import os
import sys
from math import pi


def f():
    return os, sys, pi
