version: 2

models:
  - name: suspected_infections
    description: >
      Episodes of suspected infection: a culture and then a systemic antibiotic within 72 h, or the
      antibiotic and then a culture within 24 h. A screening swab, or serology, is no culture.
    config: {contract: {enforced: true}}
    columns:
      - {name: stay_key, data_type: bigint}
      - {name: source, data_type: string}
      - {name: encounter_id, data_type: string}
      - {name: episode, data_type: integer, description: "1 for the first of the stay."}
      - {name: onset_at, data_type: timestamp, description: "The first event of the first pair."}
      - {name: onset_hour, data_type: integer, description: "The hour that holds onset_at."}
      - {name: known_at, data_type: timestamp, description: "When both events of a pair were first known."}
      - {name: antibiotic_at, data_type: timestamp, description: "The antibiotic of the first pair."}
      - {name: culture_at, data_type: timestamp, description: "The culture of the first pair."}
      - {name: last_event_at, data_type: timestamp, description: "The last culture or dose that paired."}
      - {name: antibiotic_date_only, data_type: boolean, description: "antibiotic_at is only a date, so no time can be counted from it or to it."}
      - {name: culture_date_only, data_type: boolean, description: "culture_at is only a date."}
      - {name: acted_at, data_type: timestamp, description: "Its first culture or dose, leaving out earlier prophylaxis."}

  - name: antibiotic_names
    description: >
      Every antimicrobial's name and route in the records, and whether it counts. Look here for names that the
      seeds do not know.
    config: {contract: {enforced: true}}
    columns:
      - {name: name, data_type: string, description: "The drug as written."}
      - {name: route, data_type: string, description: "The route as written."}
      - {name: drug, data_type: string, description: "Its generic name; null if the seed does not know it."}
      - {name: class, data_type: string, description: "antibacterial, antifungal or antiviral. Only the first raises a suspicion of infection."}
      - {name: local_site, data_type: string, description: "Why it is not systemic: its local route, or a word of the local_routes seed."}
      - {name: is_systemic, data_type: boolean, description: "Whether it counts as a dose."}
      - {name: is_parenteral, data_type: boolean, description: "Injected, by its route, its name or its drug; null if none of them says."}
      - {name: doses, data_type: bigint, description: "Rows with this name and route."}
