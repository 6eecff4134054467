//! The fields that `identify` and `objects` answer with, in every front end.

use super::identity::{
    CensusEntry, Cycle, Emission, Identity, Object, Outlook, Ship, Statistics, StopReason,
};
use super::totals::ObjectTotals;
use crate::record::{Record, Value};

impl Identity {
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        let cycle = self.cycle.as_ref();
        let rules = self.rule_range.as_ref();
        let rule_range = Record::new("RuleRange")
            .with("min_rule", rules.map(|(min, _)| min))
            .with("max_rule", rules.map(|(_, max)| max));
        let emits = self.emits.as_ref().map(|all| Value::from_iter(all.iter().map(emission)));
        with_cycle(Record::new("Identity").with("kind", self.kind.to_string()), cycle)
            .with("speed", cycle.and_then(Cycle::speed))
            .with("apgcode", self.apgcode.as_deref())
            .with("lifespan", self.lifespan)
            .with("final_population", self.final_population.as_ref())
            .with("census", self.census.as_deref().map(census))
            .with("outlook", self.outlook.as_ref().map(outlook))
            .with("statistics", Value::Group(statistics(self.statistics.as_ref())))
            .with("mod", self.modulus.as_ref())
            .with("rule_range", Value::Group(rule_range))
            .with("emits", emits)
    }
}

impl Object {
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        let record = Record::new("Object")
            .with("apgcode", self.apgcode.as_deref())
            .with("name", self.name)
            .with("bounds", self.bounds.record())
            .with("population", self.population);
        with_cycle(record, self.cycle.as_ref()).with("pattern", &self.pattern)
    }
}

impl ObjectTotals {
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        Record::new("ObjectTotals")
            .with("census", census(&self.census()))
            .with("without_code", self.without_code())
    }
}

fn with_cycle(record: Record, cycle: Option<&Cycle>) -> Record {
    record
        .with("period", cycle.map(|cycle| &cycle.period))
        .with("dx", cycle.map(|cycle| &cycle.dx))
        .with("dy", cycle.map(|cycle| &cycle.dy))
}

fn census(entries: &[CensusEntry]) -> Value {
    Value::Census(entries.iter().map(|entry| (entry.apgcode.clone(), entry.count)).collect())
}

fn statistics(figures: Option<&Statistics>) -> Record {
    Record::new("Statistics")
        .with("min_population", figures.map(|figures| &figures.min_population))
        .with("max_population", figures.map(|figures| &figures.max_population))
        .with("rotor", figures.and_then(|figures| figures.rotor.as_ref()))
        .with("stator", figures.and_then(|figures| figures.stator.as_ref()))
        .with("heat", figures.map(|figures| figures.heat))
        .with("volatility", figures.and_then(Statistics::volatility))
}

fn emission(stream: &Emission) -> Record {
    Record::new("Emission")
        .with("apgcode", stream.apgcode.as_deref())
        .with("period", stream.period)
        .with("dx", &stream.ship.dx)
        .with("dy", &stream.ship.dy)
        .with("ship_period", &stream.ship.period)
        .with("speed", stream.ship.speed())
        .with("name", stream.name)
        .with("first", ship(&stream.first))
}

fn ship(Ship { generation, pattern }: &Ship) -> Record {
    let bounds = pattern.bounds();
    Record::new("Ship")
        .with("generation", generation)
        .with("x", bounds.as_ref().map(|bounds| &bounds.x))
        .with("y", bounds.as_ref().map(|bounds| &bounds.y))
        .with("pattern", pattern)
}

fn outlook(seen: &Outlook) -> Record {
    let reason = match seen.reason {
        StopReason::Generations => "generations",
        StopReason::Time => "time",
        StopReason::Memory => "memory",
        StopReason::Explosion => "explosion",
        StopReason::Work => "work",
        StopReason::Period => "period",
    };
    Record::new("Outlook")
        .with("reason", reason)
        .with("generations", seen.generations)
        .with("population", &seen.population)
        .with("growth", seen.growth)
}
