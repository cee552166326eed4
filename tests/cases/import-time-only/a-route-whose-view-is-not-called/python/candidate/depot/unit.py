from depot.stock import restock, total

urlpatterns = [("fill", restock)]
