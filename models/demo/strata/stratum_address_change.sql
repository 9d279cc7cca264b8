{% call evalstrata.stratum() %}
    intent = 'address_change'
{% endcall %}
