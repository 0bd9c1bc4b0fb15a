"""Inputs for the published exports that came without data, made from their recorded columns."""

import csv
import json

import openpyxl

ROWS = 6
IMSIS = [310160600000000 + n for n in range(ROWS)]
STAMPS = [f"2009-03-{14 + n} 10:0{n}:00" for n in range(ROWS)]
BY_TYPE = {
    "Integer": lambda n: 11 + n,
    "Float": lambda n: f"{n + 1}.25",
    "State": lambda n: ["TX", "NV"][n % 2],
    "Phone": lambda n: f"(415)555-010{n}",
    "Url": lambda n: f"https://shop.example.org/p/{n}-7",
    "Datetime yyyy": lambda n: 2020,
    "Datetime yyyymmdd": lambda n: f"2017080{n + 1}",
    "Datetime mm*dd*yyyy": lambda n: f"03/{14 + n}/2020",
    "Datetime dd*mm*yyyy": lambda n: f"{14 + n}/03/2020",
    "Datetime yyyy*mm*dd*HH:MM:SS": lambda n: STAMPS[n],
}


def numbered(stem):
    return [f"{stem}{n}" for n in range(ROWS)]


def transactions(day):
    return {
        "Fiscal Date": [day] * (ROWS - 1) + ["ERROR"],
        "SKU": numbered("P"),
        "Struct.": numbered("#"),
    }


CLICKS = {
    "event_time": [*STAMPS[:4], "2009-Mar-18 10:04:00", "Error: Timed out"],
    "user_id": numbered("u"),
}
# The cells that joins and filters depend on. All others follow from the column's type.
CHOSEN = {
    "customer table": {
        "imsi": IMSIS,
        "web_chat_id": numbered("w"),
        "title": ["Mr", "Mrs"] * 3,
        "occupation": ["welder", "baker"] * 3,
        "contract_end": ["2009-04-14 10:00:00"] * ROWS,
    },
    "Advertising_Clickstream – 7.csv": CLICKS,
    "Dataset with Parameters": CLICKS,
    "Sales – 2": {"customerkey": numbered("u")},
    "Transaction Data/202001 – 2": transactions("01/01/2020"),
    "Transaction Data/202002 – 2": transactions("02/01/2020"),
    "Transaction Data/202003 – 2": transactions("03/01/2020"),
    "Product Pricing Data/Sheet1": {"Product Code": numbered("P")},
    "Referentiel": {
        "Nom": ["Pays", "Domaine", "Véhicule", "Commune", "Pays", "Domaine"],
        "Code": ["FR", "D1", "V1", "C1", "BE", "D2"],
    },
    "Fichier Societaires": {
        "Identifiant Sociétaire": numbered("s"),
        "CodePays": ["FR", "BE", "XX"] * 2,
    },
    "Fichier Contrats": {
        "Identifiant Contrat": numbered("k"),
        "Identifiant Sociétaire": [*numbered("s")[:-1], "nobody"],
        "CodeDomaine": ["D1", "D9"] * 3,
    },
    "all_sessions_raw_dataprep (dataset)": {
        "type": ["PAGE", "PAGE", "EVENT"] * 2,
        "totalTransactionRevenue": [2500000, "", 1] * 2,
        "eCommerceAction_type": [6] * ROWS,
    },
}


def lines(rows, end="\n"):
    return "".join(f"{row}{end}" for row in rows)


def tweet(n):
    about = {"twitter_info": {"twitter_text": f"note {n}", "hashtags": ["a", "b"][: n + 1]}}
    return json.dumps({"twitter": about | {"user_info": {"user_id": f"w{n}"}}})


CLICK_NAMES = "event_type,event_subtype_id,event_time,advertiser_id,creative_id,user_id,url"
# Files that their recipes take apart themselves.
RAW = {
    "cdr.txt": lines(
        [
            "<IMSI/>\tDATETTIME/TIMEZONE OFFSET/DURATION\tx\t"
            "CALL_TYPE/CORRESP_IDN/DISCONNECT_REASON",
            *(
                f"<310-{str(imsi)[3:]}/>\t{stamp}/-5/{10 * n + 10}.5\tx\t"
                f"{['MOC', 'MOT'][n // 3]}/(415)555-0100/{n % 2}"
                for n, (imsi, stamp) in enumerate(zip(IMSIS, STAMPS, strict=True))
            ),
        ]
    ),
    "Drop Code.csv": lines(["CODE,DESCRIPTION", "0,hung up", "1,no signal"], "\r"),
    "twitter – 3.json": lines(map(tweet, range(2))),
    "Profiler Rules json file": lines(
        json.dumps({"id": n, "type": "valid", "status": "pass", "passCount": 9 - n, "failCount": n})
        for n in range(2)
    ),
    "Profiler Check json file": '{"qty":[{"key":"VALID","count":7},{"key":"EMPTY","count":2}],'
    '"town":[{"key":"INVALID","count":1},{"key":"VALID","count":8}]}\n',
    "Risques.csv": lines(
        [
            "\ufeffIdentifiant Risque;Identifiant Contrat;CodeVéhicule;CodeCommune",
            *["r0;k0;V1;C1", "r1;k1;V9;C1", "r1;gone;V1;"],
        ],
        "\r",
    ),
    "Sales_Data_small.csv": "unused\n",
    "Referentiel.csv": lines(["\ufeffNom;Code;Valeur", "Pays;FR;France"], "\r"),
    "Advertising_Clickstream.csv": lines(
        [
            f"{CLICK_NAMES},device_type,os_id,browser_id,ip_address",
            '"click",1,"2009-03-14 10:00:00",2,3,"u0","example.org","tablet",a,b,192.0.2.1',
        ]
    ),
}


def write_inputs(flow, folder, but_for=()):
    """A file for each of the flow's datasets, by name."""
    paths = {}
    for number, (name, dataset) in enumerate(flow.datasets.items()):
        if name in but_for:
            continue
        is_sheet = "xlsx" in name
        path = paths[name] = folder / f"input{number}.{'xlsx' if is_sheet else 'txt'}"
        if name in RAW:
            path.write_text(RAW[name], encoding="utf-8", newline="")
        elif is_sheet:
            book = openpyxl.Workbook()
            book.active.title = dataset.read.sheet or "Sheet1"
            for row in rows_for(name, dataset):
                book.active.append(row)
            book.save(path)
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, delimiter=dataset.read.delimiter or ",")
                writer.writerows(rows_for(name, dataset))
    return paths


def rows_for(name, dataset):
    def cells(column, type):
        invent = BY_TYPE.get(type, lambda n: f"text {n}")
        return CHOSEN.get(name, {}).get(column) or [invent(n) for n in range(ROWS)]

    columns = [cells(column, type) for column, type in dataset.columns.items()]
    header = [] if dataset.read.header == 0 else [list(dataset.columns)]
    return [*header, *zip(*columns, strict=True)]
