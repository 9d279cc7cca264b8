{% call evalstrata.stratum() %}
    intent = 'subscription'
{% endcall %}
