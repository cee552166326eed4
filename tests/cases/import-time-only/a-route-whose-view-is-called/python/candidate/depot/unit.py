from depot.stock import restock, total

urlpatterns = [("sum", total)]
