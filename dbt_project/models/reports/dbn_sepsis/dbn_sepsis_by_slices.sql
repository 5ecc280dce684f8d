-- Tables 1 and 2 of Nachimuthu and Haug (2012). Each stay is judged once, after up to 3, 6, 12 and 24
-- slices, against its one label. The network is positive from a probability of 0.5 and SIRS from 2 points.
with models as (
    select *, if((options ->> 'labelling') = 'stay', 'sepsis', 'sepsis_in_stay') as stay_target
    from {{ source('ml', 'models') }}
    where study = 'dbn-sepsis'
),

predictions as (select * from {{ source('ml', 'predictions') }} where study = 'dbn-sepsis' and kind = 'out_of_fold'),
bedside as (select * from {{ ref('live_hourly_scores') }}),

numbered as (
    select
        model_id, stay_key, hour, probability, label,
        row_number() over (partition by predictions.model_id, predictions.stay_key order by predictions.hour) as slice
    from predictions
    semi join models on predictions.model_id = models.model_id and predictions.target = models.stay_target
    where predictions.label is not null
),

judged as (
    select
        numbered.model_id,
        numbered.stay_key,
        limits.slices,
        max(numbered.hour) as hour,
        max_by(numbered.probability, numbered.hour) as probability,
        bool_or(numbered.label) as label
    from numbered
    inner join (values (3), (6), (12), (24)) as limits (slices) on numbered.slice <= limits.slices
    group by all
),

scores as (
    select model_id, slices, 'dbn' as predictor, label, probability as score, probability >= 0.5 as positive
    from judged
    union all
    select
        judged.model_id, judged.slices, 'sirs', judged.label, coalesce(bedside.sirs, 0), coalesce(bedside.sirs, 0) >= 2
    from judged
    left join bedside on judged.stay_key = bedside.stay_key and judged.hour = bedside.hour
),

-- The AUROC of a case is the share of controls that it outscores, a tie counting half.
ranked as (
    select *, sum(1 - label::integer) over up_to - sum(1 - label::integer) over tied / 2 as controls_outscored
    from scores
    window
        up_to as (partition by model_id, slices, predictor order by score),
        tied as (partition by model_id, slices, predictor, score)
),

counted as (
    select
        model_id,
        slices,
        predictor,
        count(*) filter (label and positive) as tp,
        count(*) filter (not label and positive) as fp,
        count(*) filter (label and not positive) as fn,
        count(*) filter (not label and not positive) as tn,
        avg(controls_outscored) filter (label) as controls_outscored
    from ranked
    group by all
)

select
    counted.model_id,
    models.source,
    models.cohort,
    models.definition,
    slices,
    predictor,
    controls_outscored / nullif(fp + tn, 0) as auroc,
    tp / nullif(tp + fn, 0) as sensitivity,
    tn / nullif(tn + fp, 0) as specificity,
    tp / nullif(tp + fp, 0) as ppv,
    tn / nullif(tn + fn, 0) as npv,
    2 * tp / nullif(2 * tp + fp + fn, 0) as f1,
    (models.design ->> 'prevalence')::double as prevalence,
    sensitivity * prevalence
    / nullif(sensitivity * prevalence + (1 - specificity) * (1 - prevalence), 0) as ppv_at_prevalence,
    tp,
    fp,
    fn,
    tn,
    models.caveat
from counted
inner join models on counted.model_id = models.model_id
order by counted.model_id, predictor, slices
