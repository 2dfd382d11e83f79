//! Names, sizes and overlaps.

use egui::{Rect, Role, Shape, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use hushmark_plugin::Geometry;

use crate::rig::Rig;
use crate::rig::sound::{self, FULL_ROOM};

const SIZES: [Vec2; 3] = [Geometry::SMALLEST, vec2(1120.0, 700.0), vec2(2240.0, 1400.0)];

fn busy(size: Vec2) -> Rig {
    let mut rig = Rig::open(sound::plugin(), size);
    rig.shared.rooms.lock().load(&FULL_ROOM);
    rig.play(&sound::hiss(0.5));
    rig
}

#[test]
fn every_control_has_a_name_of_its_own_and_a_place_of_its_own() {
    for size in SIZES {
        let rig = busy(size);
        let controls = rig.editor.query_all_by(|node| matches!(node.role(), Role::Button | Role::Slider));
        let controls: Vec<_> = controls.map(|node| (node.accesskit_node().label().unwrap(), node.rect())).collect();
        // The header, the rail, the tracking knobs, the threshold, the curve, and seven on each card.
        assert_eq!(controls.len(), 5 + 20 + 4 + 1 + 6 + 7 * 8);
        for (index, (name, rect)) in controls.iter().enumerate() {
            assert!(Rect::from_min_size(Default::default(), size).contains_rect(*rect), "{name} at {size}");
            assert!(rect.size().min_elem() >= 12.0, "{name} at {size}");
            for (other_name, other) in &controls[..index] {
                assert_ne!(name, other_name);
                assert!(!rect.shrink(0.5).intersects(*other), "{name} and {other_name} at {size}");
            }
        }
    }
}

#[test]
fn no_text_is_cut_short_at_any_size() {
    for size in SIZES {
        for clipped in &busy(size).editor.output().shapes {
            if let Shape::Text(text) = &clipped.shape {
                assert!(!text.galley.elided, "{:?} at {size}", text.galley.text());
            }
        }
    }
}

#[test]
fn a_name_in_any_script_and_of_any_length_stays_on_its_card() {
    let mut rig = busy(Geometry::SMALLEST);
    let name = "Кондиционер στο γραφείο, l'été dernier";
    rig.type_into("State 2 name", name, egui::Key::Enter);
    let painted = rig.editor.output().shapes.iter().find_map(|clipped| match &clipped.shape {
        Shape::Text(text) if text.galley.text() == name => Some(text.visual_bounding_rect()),
        _ => None,
    });
    assert!(rig.rect("State 2 name").expand(1.0).contains_rect(painted.unwrap()));
}
