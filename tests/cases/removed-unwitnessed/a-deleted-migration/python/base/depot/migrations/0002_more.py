from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("depot", "0001_initial")]
    operations = [
        migrations.RunSQL("UPDATE depot_item SET count = 0 WHERE count < 0"),
    ]
