{% call evalstrata.stratum() %}
    text like 'How do I%'
{% endcall %}
