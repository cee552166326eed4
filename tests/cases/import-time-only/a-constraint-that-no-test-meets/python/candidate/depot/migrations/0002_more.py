from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("depot", "0001_initial")]
    operations = [
        migrations.AlterField("item", "count", models.IntegerField(blank=True)),
        migrations.AlterField("item", "name", models.CharField(max_length=40, unique=True)),
    ]
