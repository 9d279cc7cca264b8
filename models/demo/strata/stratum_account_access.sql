{% call evalstrata.stratum() %}
    intent = 'account_access'
{% endcall %}
