{% call evalstrata.stratum() %}
    intent = 'returns' and days_since_delivery <= 30
{% endcall %}
