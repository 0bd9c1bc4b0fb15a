- id: leading-zeros-kept
  files:
    in.csv:
      text: "zip,account,n\n00501,\"000730\",12\n02134,\"004100\",7\n90210,\"118200\",30\n"
  recipe: |
    derive type: single value: n + 1 as: 'm'
  expect: |
    zip,account,n,m
    00501,000730,12,13
    02134,004100,7,8
    90210,118200,30,31

- id: day-month-settled-late       # only the last two rows show that the day comes first
  files:
    in.csv:
      parts:
        - {text: "id,paid\n"}
        - {text: "{i},05/06/2024\n", repeat: 40000}
        - {text: "40001,21/06/2024\n40002,17/07/2024\n"}
  recipe: |
    derive type: single value: MONTH(paid) as: 'paid_month'
    groupby group: paid_month value: COUNT() type: agg
  ordered: false
  expect: |
    paid_month,row_count
    6,40001
    7,1

- id: long-ids-beyond-64-bits
  files:
    in.csv:
      text: "sim,plan\n8944100030012345678901,basic\n8944100030012345678902,basic\n8944100030012345678901,basic\n8944100030012345678903,basic\n"
  recipe: |
    deduplicate
  expect: |
    sim,plan
    8944100030012345678901,basic
    8944100030012345678902,basic
    8944100030012345678903,basic

- id: excel-integers-no-point
  files:
    in.xlsx:
      sheet: [[aisle, shelf, boxes], [A, 3, 120], [B, 14, null], [C, 27, 8]]
  recipe: |
    merge col: aisle,shelf with: '-' as: 'slot'
  expect: |
    aisle,shelf,slot,boxes
    A,3,A-3,120
    B,14,B-14,
    C,27,C-27,8

- id: excel-dates-stay-dates       # no serial numbers, no added midnight, no shift, no lost second
  files:
    in.xlsx:
      sheet:
        - [ref, due, scanned]
        - [a, 2024-02-29, 2024-03-31 02:30:00]
        - [b, 2024-03-01, 2024-03-10 02:10:00]
        - [c, 1999-12-31, 2023-12-31 23:59:59]
  recipe: |
    dateformat col: scanned type: custom format: 'yyyy/MM/dd HH:mm:ss'
  expect: |
    ref,due,scanned
    a,2024-02-29,2024/03/31 02:30:00
    b,2024-03-01,2024/03/10 02:10:00
    c,1999-12-31,2023/12/31 23:59:59

- id: quoted-newline-large-file    # about 22 MB; the middle line of each note looks like a row
  files:
    in.csv:
      parts:
        - {text: "id,note,qty\n"}
        - {text: "{i},\"left at the side door\n0,not a row,900\nsigned for by a neighbour\",3\n", repeat: 300000}
  recipe: |
    derive type: single value: LEN(note) as: 'chars'
    groupby group: chars value: COUNT(),COUNTDISTINCT(id),SUM(qty) type: agg
  expect: |
    chars,row_count,countdistinct_id,sum_qty
    63,300000,300000,900000

- id: stray-mark-inches
  files:
    in.csv:
      text: "sku,item,qty\np1,9\" cake tin,4\np2,whisk,6\np3,ladle,2\np4,11\" flan dish,5\np5,sieve,8\n"
  recipe: |
    // no steps
  expect_columns:
    sku: [p1, p2, p3, p4, p5]
    item: ["9\" cake tin", whisk, ladle, "11\" flan dish", sieve]
    qty: ["4", "6", "2", "5", "8"]

- id: stray-mark-never-closed
  files:
    in.csv:
      text: "room,label,beds\n21,Garden,2\n22,\"Harbour view,3\n23,Attic,4\n24,Annexe,2\n"
  recipe: |
    // no steps
  expect_columns:
    room: ["21", "22", "23", "24"]
    label: [Garden, "\"Harbour view", Attic, Annexe]
    beds: ["2", "3", "4", "2"]
  or_error_mentions: [quote]

- id: quoting-first-seen-late
  files:
    in.csv:
      parts:
        - {text: "id,firm,staff\n"}
        - {text: "{i},Plainco,5\n", repeat: 60000}
        - {text: "60001,\"Nuts, Bolts and \"\"More\"\"\",9\n"}
  recipe: |
    filter type: custom rowType: single row: id >= 60000 action: Keep
  expect_columns:
    id: ["60000", "60001"]
    firm: [Plainco, "Nuts, Bolts and \"More\""]
    staff: ["5", "9"]

- id: bom-first-header
  files:
    in.csv:
      text: "seats,coach\n48,A\n52,B\n"
      encoding: utf-8-sig
  recipe: |
    derive type: single value: seats - 2 as: 'for_sale'
  expect: |
    seats,for_sale,coach
    48,46,A
    52,50,B

- id: cp1252-refused
  files:
    in.csv:
      text: "dish,price\ncrème brûlée,€6\nsoup,€4\n"
      encoding: cp1252
  recipe: |
    // no steps
  error_mentions: [encoding]

- id: utf16-with-bom
  files:
    in.csv:
      text: "town\tvisits\r\nTromsø\t14\r\nÉvora\t9\r\n"
      encoding: utf-16
  recipe: |
    derive type: single value: visits + 1 as: 'planned'
  expect: |
    town,visits,planned
    Tromsø,14,15
    Évora,9,10
  or_error_mentions: [encoding]

- id: header-only-keeps-columns
  files:
    in.csv:
      text: "order_id,qty,status\n"
  recipe: |
    derive type: single value: qty * 2 as: 'doubled'
  expect: |
    order_id,qty,doubled,status

- id: bad-step-unknown-column
  files:
    in.csv:
      text: "name,hours\nalpha,6\nbeta,9\n"
  recipe: |
    set col: name value: UPPER($col)
    derive type: single value: hours * hourly_rate as: 'pay'
    sort order: -hours
  error_mentions: [hourly_rate]

- id: late-decimal-in-total        # the fractions come after more than 10 MB of whole numbers
  files:
    in.csv:
      parts:
        - {text: "id,product,litres\n"}
        - {text: "{i},semi-skimmed milk in glass bottles,4\n", repeat: 300000}
        - {text: "300001,cream,2.5\n300002,cream,0.25\n"}
  recipe: |
    groupby value: COUNT(),SUM(litres) type: agg
  expect: |
    row_count,sum_litres
    300002,1200002.75

- id: sort-dedupe-small
  files:
    in.csv:
      text: "team,points\nowls,9\nfoxes,100\nhares,23\nowls,9\nnewts,61\nfoxes,100\nwrens,4\nmoles,37\nhares,23\n"
  recipe: |
    sort order: -points
    deduplicate
  expect: |
    team,points
    foxes,100
    newts,61
    moles,37
    hares,23
    owls,9
    wrens,4

- id: late-json-key-last-record    # no step names the late key
  files:
    in.jsonl:
      parts:
        - {text: "{\"id\": {i}, \"kind\": \"sale\"}\n", repeat: 50000}
        - {text: "{\"id\": 50001, \"kind\": \"refund\", \"reason\": \"damaged\"}\n"}
  recipe: |
    filter type: custom rowType: single row: id >= 50000 action: Keep
  expect: |
    id,kind,reason
    50000,sale,
    50001,refund,damaged

- id: duplicate-headers-same
  files:
    in.csv:
      text: "pupil,score,score,score\nr1,55,61,70\nr2,48,52,66\n"
  recipe: |
    // no steps
  expect: |
    pupil,score,score1,score2
    r1,55,61,70
    r2,48,52,66

- id: semicolon-decimal-comma
  files:
    in.csv:
      text: "part;price;stock\nhinge;3,75;40\ndoor;1.249,5;2\nscrew;0,08;900\n"
  recipe: |
    derive type: single value: NUMVALUE(price, '.', ',') as: 'amount'
  expect: |
    part,price,amount,stock
    hinge,"3,75",3.75,40
    door,"1.249,5",1249.5,2
    screw,"0,08",0.08,900

- id: title-rows-csv
  files:
    in.csv:
      text: "Weekly stock count\nRiverside depot\n\nsku,qty,bay\nk1,12,north\nk2,30,south\nk3,7,north\nk4,19,east\n"
  recipe: |
    derive type: single value: qty + 1 as: 'recount'
  expect: |
    sku,qty,recount,bay
    k1,12,13,north
    k2,30,31,south
    k3,7,8,north
    k4,19,20,east

- id: row-ends-cr-only
  files:
    in.csv:
      text: "bird,seen\rwren,4\rheron,2\rswift,15\r"
  recipe: |
    derive type: single value: seen * 10 as: 'estimate'
  expect: |
    bird,seen,estimate
    wren,4,40
    heron,2,20
    swift,15,150

- id: row-ends-crlf-and-blanks
  files:
    in.csv:
      text: "id,state\r\n\r\n11,open\r\n12,shut\r\n\r\n13,open\r\n\r\n\r\n"
  recipe: |
    groupby group: state value: COUNT() type: agg
  ordered: false
  expect: |
    state,row_count
    open,2
    shut,1

- id: ragged-short-rows
  files:
    in.csv:
      text: "plot,crop,rows,remark\n11,kale,4\n12,leek,6,netted\n13,beet\n14,peas,3\n"
  recipe: |
    // no steps
  expect: |
    plot,crop,rows,remark
    11,kale,4,
    12,leek,6,netted
    13,beet,,
    14,peas,3,

- id: ragged-long-rows             # surplus fields stay in the last column
  files:
    in.csv:
      text: "crate,goods,handling\n11,tiles,stack\n12,flour,keep dry\n13,rope,stack\n14,glass,fragile, this way up\n15,lamps,fragile, do not stack\n"
  recipe: |
    // no steps
  expect: |
    crate,goods,handling
    11,tiles,stack
    12,flour,keep dry
    13,rope,stack
    14,glass,"fragile, this way up"
    15,lamps,"fragile, do not stack"
  or_error_mentions: [line]

- id: several-files-column-order
  files:
    part-1.csv:
      text: "shop,sold,returned\nquay,50,2\nmill,70,5\n"
    part-2.csv:
      text: "shop,returned,sold\npark,3,90\n"
  read: "part-*.csv"
  recipe: |
    // no steps
  expect: |
    shop,sold,returned
    quay,50,2
    mill,70,5
    park,90,3
  or_error_mentions: [part-2.csv]

- id: several-files-added-column
  files:
    week-1.csv:
      text: "van,miles\nv1,120\n"
    week-2.csv:
      text: "van,miles\nv2,85\n"
    week-3.csv:
      text: "van,miles,tolls\nv3,240,16\n"
  read: "week-*.csv"
  recipe: |
    // no steps
  expect: |
    van,miles,tolls
    v1,120,
    v2,85,
    v3,240,16
  or_error_mentions: [week-3.csv]

- id: null-words-are-text
  files:
    in.csv:
      text: "id,answer\n11,NA\n12,null\n13,None\n14,N/A\n15,NaN\n16,NULL\n17,\n18,maybe\n"
  recipe: |
    derive type: single value: IF(ISMISSING([answer]), 'gap', 'given') as: 'seen'
  expect: |
    id,answer,seen
    11,NA,given
    12,null,given
    13,None,given
    14,N/A,given
    15,NaN,given
    16,NULL,given
    17,,gap
    18,maybe,given

- id: gzip-tabs-and-apostrophes
  files:
    in.tsv.gz:
      parts:
        - {text: "id\tshelf\tcopies\n"}
        - {text: "{i}\t'80s pop\t2\n{i}\tjazz\t3\n{i}\tsingers'\t4\n", repeat: 20000}
  recipe: |
    groupby group: shelf value: COUNT(),SUM(copies) type: agg
  ordered: false
  expect: |
    shelf,row_count,sum_copies
    '80s pop,20000,40000
    jazz,20000,60000
    singers',20000,80000

- id: first-character-like-a-formula
  files:
    in.csv:
      text: "entry,change\n=1+2,-15\n+ve result,-2.5\n@front desk,8\n- see above,-40\n"
  recipe: |
    derive type: single value: change * 2 as: 'doubled'
  expect: |
    entry,change,doubled
    =1+2,-15,-30
    +ve result,-2.5,-5
    @front desk,8,16
    - see above,-40,-80

- id: time-offsets-kept-and-honoured
  files:
    in.csv:
      text: "door,opened\nd1,2024-11-03T01:30:00-04:00\nd2,2024-11-03T01:30:00-05:00\nd3,2024-11-03T12:00:00+05:30\nd4,2024-11-03T06:30:00Z\n"
  recipe: |
    derive type: single value: UNIXTIME(opened) as: 'ms'
  expect: |
    door,opened,ms
    d1,2024-11-03T01:30:00-04:00,1730611800000
    d2,2024-11-03T01:30:00-05:00,1730615400000
    d3,2024-11-03T12:00:00+05:30,1730615400000
    d4,2024-11-03T06:30:00Z,1730615400000
