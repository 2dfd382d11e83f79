//! Seeded damage to JSON: to its bytes, as a disk does, or to its values, as a hand or another program does.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn mutated(json: &str, seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(seed);
    if random.u8(..4) == 0 {
        return damage_bytes(json.into(), &mut random);
    }
    let mut value = serde_json::from_str(json).unwrap();
    for _ in 0..random.u8(1..3) {
        damage_value(&mut value, &mut random);
    }
    value.to_string().into()
}

fn damage_bytes(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    let start = random.usize(..bytes.len());
    let stretch = start..bytes.len().min(start + random.usize(1..200));
    match random.u8(..4) {
        0 => bytes[start] ^= 1 << random.u8(..8),
        1 => bytes.truncate(start),
        2 => drop(bytes.drain(stretch)),
        _ => drop(bytes.splice(start..start, bytes[stretch].to_vec())),
    }
    bytes
}

/// Walks down at random, so that a lone field is hit as often as a whole spectrum.
fn damage_value(value: &mut Value, random: &mut Rng) {
    let deeper = random.u8(..8) > 0;
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = random.choice(fields.keys()).unwrap().clone();
            if deeper { damage_value(&mut fields[&key], random) } else { drop(fields.remove(&key)) }
        }
        Value::Array(items) if !items.is_empty() => match random.u8(..8) {
            0 => items.resize(random.usize(..2 * items.len()), items[0].clone()),
            1 | 2 if items[0].is_number() => items.fill(extreme_number(random)),
            _ => {
                let filled: Vec<_> = items.iter_mut().filter(|item| !item.is_null()).collect();
                random.choice(filled).into_iter().for_each(|item| damage_value(item, random));
            }
        },
        // A saved state holds its room and its window as JSON within JSON.
        Value::String(text) if deeper && serde_json::from_str::<Value>(text).is_ok() => {
            *text = String::from_utf8_lossy(&mutated(text, random.u64(..))).into();
        }
        Value::String(text) if deeper => *text = "\u{0}é\"\n🔔".repeat(random.usize(..40)),
        Value::Number(_) if deeper => *value = extreme_number(random),
        Value::Bool(flag) if deeper => *flag = !*flag,
        _ => *value = random.choice([json!(null), json!([]), json!({}), json!("7"), json!(7)]).unwrap(),
    }
}

fn extreme_number(random: &mut Rng) -> Value {
    let extremes =
        json!([0, 1, -1, 2, 100, 130, -300, 1e-40, 1e9, 3e38, -3e38, 1e300, u32::MAX - 1, u32::MAX, u64::MAX]);
    random.choice(extremes.as_array().unwrap()).unwrap().clone()
}
