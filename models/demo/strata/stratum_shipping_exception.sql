{% call evalstrata.stratum() %}
    intent = 'shipping_issue'
{% endcall %}
