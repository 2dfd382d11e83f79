//! The nonstationary-state HMM of equation (3): Gaussians whose means follow polynomials of the time in a state.

/// The highest polynomial order that a model may have.
pub const MAX_ORDER: usize = 4;

/// When a state draws its mixture component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    /// On entry, so that a whole stay follows one trend.
    PerStay,
    /// Anew in every frame, as in an ordinary mixture HMM. No stay outlasts a frame.
    PerFrame,
}

/// The size and structure of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topology {
    /// M.
    pub states: usize,
    /// L.
    pub components_per_state: usize,
    /// R, at most [`MAX_ORDER`].
    pub order: usize,
    /// The frames that the polynomials span. A stay's length is unknown while streaming, so time is scaled by this
    /// fixed span, and a longer stay holds the last value.
    pub trend_frames: usize,
    /// When the component is drawn.
    pub draw: Draw,
}

impl Topology {
    /// The components of all states together, numbered state by state.
    pub fn components(&self) -> usize {
        self.states * self.components_per_state
    }

    /// The state that owns `component`.
    #[inline(always)]
    pub fn state_of(&self, component: usize) -> usize {
        component / self.components_per_state
    }

    /// The Legendre polynomials h_r at `age` frames after entry, from order 0 up.
    pub fn legendre(&self, age: usize) -> [f64; MAX_ORDER + 1] {
        let last = self.trend_frames - 1;
        let time = 2.0 * age.min(last) as f64 / last.max(1) as f64 - 1.0;
        let mut values = [1.0; MAX_ORDER + 1];
        values[1] = time;
        for order in 2..=MAX_ORDER {
            let r = order as f64;
            values[order] = ((2.0 * r - 1.0) * time * values[order - 1] - (r - 1.0) * values[order - 2]) / r;
        }
        values
    }
}

/// One mixture component over `K` magnitudes.
#[derive(Clone, Debug, PartialEq)]
pub struct Component<const K: usize> {
    /// c: its probability within its state.
    pub weight: f32,
    /// B(r), for each order from 0 to R.
    pub coefficients: Vec<[f32; K]>,
    /// The diagonal of Σ.
    pub variance: [f32; K],
}

impl<const K: usize> Component<K> {
    /// The trend at `age`. Polynomials can go negative and magnitudes cannot, so it stops at zero.
    pub fn trend(&self, topology: &Topology, age: usize) -> [f32; K] {
        let legendre = topology.legendre(age);
        std::array::from_fn(|k| {
            let terms = self.coefficients.iter().zip(legendre).map(|(b, h)| f64::from(b[k]) * h);
            terms.sum::<f64>().max(0.0) as f32
        })
    }
}

/// An ergodic trended HMM over `K` spectral magnitudes.
#[derive(Clone, Debug, PartialEq)]
pub struct TrendedHmm<const K: usize> {
    topology: Topology,
    transitions: Vec<f32>,
    components: Vec<Component<K>>,
    /// Every trend at every age, age by age, so that no frame evaluates a polynomial.
    means: Vec<[f32; K]>,
}

impl<const K: usize> TrendedHmm<K> {
    /// Assembles a model from its transition matrix, row by row, and its components, state by state.
    ///
    /// # Panics
    /// If their sizes are not those of `topology`.
    pub fn new(topology: Topology, transitions: Vec<f32>, components: Vec<Component<K>>) -> Self {
        assert!(topology.order <= MAX_ORDER && topology.trend_frames > 0);
        assert_eq!(transitions.len(), topology.states * topology.states);
        assert_eq!(components.len(), topology.components());
        assert!(components.iter().all(|component| component.coefficients.len() == topology.order + 1));
        let at_age = |age| components.iter().map(move |component| component.trend(&topology, age));
        let means = (0..topology.trend_frames).flat_map(at_age).collect();
        Self { topology, transitions, components, means }
    }

    /// Its size and structure.
    #[inline(always)]
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// a: the probability of each state in the frame after one in `state`.
    #[inline(always)]
    pub fn transitions_from(&self, state: usize) -> &[f32] {
        &self.transitions[state * self.topology.states..][..self.topology.states]
    }

    /// All components, state by state.
    #[inline(always)]
    pub fn components(&self) -> &[Component<K>] {
        &self.components
    }

    /// The variance of `component` about its trend.
    #[inline(always)]
    pub fn variance(&self, component: usize) -> &[f32; K] {
        &self.components[component].variance
    }

    /// The trend of `component` at `age` frames after entry.
    #[inline(always)]
    pub fn mean(&self, component: usize, age: usize) -> &[f32; K] {
        &self.means[age.min(self.topology.trend_frames - 1) * self.components.len() + component]
    }
}
