#include <Python.h>
static PyObject *batch(PyObject *self, PyObject *unused) { return PyLong_FromLong(12); }
static PyMethodDef methods[] = {{"batch", batch, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", 0, -1, methods};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
