{% call evalstrata.stratum() %}
    -- Common Spanish, Portuguese, French, German and Polish words. The shop's chat is in English.
    regexp_matches(
        text, '(?i)\b(por favor|gracias|necesito|muy|obrigad[oa]|merci|je ne|bitte|danke|bardzo|przepraszam)\b'
    )
{% endcall %}
