version: 2

models:
  - name: cases
    description: >
      One row for each stay and each definition of sepsis that it meets. To count admissions and deaths once, keep the
      rows with is_first_in_admission. Times are stored times; core.local_time gives the hospital's.
    columns:
      - {name: patient_id, description: "The source's own id of the patient."}
      - {name: admission_key, description: As in core.stays.}
      - {name: definition, description: The definition that is met.}
      - {name: is_first_in_admission, description: "This is the admission's first onset under the definition, and the one that counts."}
      - {name: onset_at, description: As in clinical.sepsis_onsets.}
      - {name: month, description: "The first day of the local month of onset, or of admission if onset has no time; null if the source has no calendar."}
      - {name: is_hospital_onset, description: "Onset on local day 3 of the hospital admission or later; null if onset has no time."}
      - {name: site, description: The hospital.}
      - {name: unit_at_onset, description: "Where the patient was at onset; null if that is not known."}
      - {name: antibiotic_at, description: "The first systemic antibacterial from 24 hours before onset to 72 after; null if there is none, or it has only a date."}
      - {name: antibiotic_timing, description: "timed; not assessable, if the dose or the onset has no time of day; or no dose, if none is on record."}
      - {name: minutes_to_antibiotic, description: "From onset to antibiotic_at; negative if the dose came first, and null unless timed."}
      - {name: blood_culture_at, description: "The first blood culture, by the same rule as antibiotic_at."}
      - {name: lactate_at, description: "The first lactate drawn, likewise, but from 6 hours before onset."}
      - {name: has_shock, description: "The stay meets sepsis3_shock; null for a child."}
      - {name: bundle, description: "The stay's SEP-1 bundle as a whole, by surveillance.bundle: passed, failed or not assessable; null if it has none within 72 hours of the onset."}
      - {name: died, description: "Died in this hospital admission; null while it lasts, or if not known."}
      - {name: died_or_hospice, description: "Died, or was discharged to hospice."}
      - {name: readmitted_30d, description: "Admitted again within 30 local days of discharge; null after a death, and until it can be known."}
      - {name: is_followed_up, description: "Left alive, and the source covers all 30 days since. A rate of readmission is of these."}
      - {name: expected_mortality, description: "The risk of death at onset; null until a model of this source and definition has scored the case."}
      - {name: is_baseline, description: "The model was fitted on this case, so its risk is the out-of-fold one."}
      - {name: model_id, description: The model that gives expected_mortality.}

  - name: fallouts
    description: >
      The line list for chart review: one row per failed element of the SEP-1 bundle, in order of time zero. It names
      patients. Its times are on the hospital's clock.
    columns:
      - {name: site, description: The hospital.}
      - {name: month, description: The first day of the local month of time zero.}
      - {name: record_number, description: "The stay's attribute of that name, or else its patient_id."}
      - {name: unit_at_onset, description: Where the patient was at time zero.}
      - {name: arrived_local, description: When the stay began.}
      - {name: time_zero_local, description: When severe sepsis was first met.}
      - {name: organ_sign, description: The sign of organ dysfunction behind time zero.}
      - {name: failed_element, description: The element of surveillance.bundle.}
      - {name: due_local, description: When it was due.}
      - {name: done_local, description: "When it was drawn or begun; null if never."}
      - {name: minutes_late, description: "From due to done; null if it was never done, or failed for another reason, such as too little fluid."}
      - {name: amount, description: "The initial lactate in mmol/L, or the fluid that counts in mL/kg."}
      - {name: is_coded, description: The stay has a sepsis code.}
      - {name: died, description: As in surveillance.cases.}
      - {name: is_first_in_admission, description: The case counts in surveillance.monthly.}
