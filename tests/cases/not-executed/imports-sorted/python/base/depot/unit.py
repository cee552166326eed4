import sys
import os
from math import pi, e


def f():
    return os, sys, pi
