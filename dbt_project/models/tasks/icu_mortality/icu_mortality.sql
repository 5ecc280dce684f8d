-- What was known about a stay at the end of its 48th hour, and whether the patient died in hospital.
{% set last_hour = 47 %}
{% set charted = [
    'heart_rate', 'resp_rate', 'temperature', 'sbp', 'map', 'dbp', 'spo2', 'gcs', 'fio2', 'urine_output', 'shock_index', 'pf_ratio'
] %}
{% set tests = [
    'ph', 'pao2', 'paco2', 'sao2', 'bicarbonate', 'lactate', 'wbc', 'platelets', 'hematocrit', 'creatinine', 'bun',
    'glucose', 'sodium', 'potassium', 'magnesium', 'bilirubin', 'weight'
] %}
{% set rare_tests = ['albumin', 'alp', 'alt', 'ast', 'troponin_i', 'troponin_t', 'cholesterol', 'inr'] %}
{% set scores = ['sofa', 'news2', 'sirs'] %}
{% set ratios = ['bun_creatinine_ratio', 'pulse_pressure'] %}

with histories as (
    {{ history_features({
        'last': charted + tests + rare_tests + scores + ratios + ['height'],
        'hours_since': charted + tests + rare_tests + ['ventilated'],
        'frequency': charted + tests + ['ventilated'],
        'above_mean': charted + tests + scores,
        'change': tests,
        'mean': charted + tests + rare_tests + scores + ratios + ['labs_measured'],
        'min': charted + tests,
        'max': charted + tests + rare_tests,
        'sd': charted,
        'mean_6h': charted + scores,
        'mean_12h': charted,
        'mean_24h': charted + scores + ['labs_measured'],
        'min_24h': charted,
        'max_24h': charted + ['norepinephrine'],
        'count_24h': charted,
        'sum_12h': ['urine_output'],
        'sum_24h': ['urine_output'],
        'sum': ['urine_output', 'fluid_input'],
    }, at_hour=last_hour) }}
)

select
    histories.*,
    -- A bed can stay on record for hours after a death, which is then no longer a thing to predict.
    case
        when stays.has_clock_time and stays.died_at < {{ add_hours('stays.admitted_at', last_hour + 1) }} then null
        else stays.died
    end as death
from histories
inner join {{ ref('stays') }} as stays on histories.stay_key = stays.stay_key
