//! Functions of dates, times and durations.

use jiff::civil::Time;
use rulelens_model::Date;
use rulelens_model::calendar::{self, Moment};

use super::{ANY, Builtin, Kind, NUMBER, TEXT, Val, builtin};
use crate::dmn::feel::arithmetic::midnight;

pub(super) const ALL: &[Builtin] = &[
    builtin("date", "from|year,month,day", Some(Kind::Date), |_, a| {
        let Some(year) = a[0].whole() else { return date(&a[0]).map(Val::Date) };
        Date::new(year.try_into().ok()?, small(&a[1])?, small(&a[2])?).ok().map(Val::Date)
    }),
    builtin("time", "from|hour,minute,second,offset", Some(Kind::Time), |_, a| {
        let Some(hour) = small(&a[0]) else { return time(&a[0]).map(Val::Time) };
        let fraction = calendar::duration(a[2].number()?)?.subsec_nanos();
        let offset = match &a[3] {
            Val::Duration(offset) => Some(offset.as_secs().try_into().ok()?),
            _ => None,
        };
        Some(Val::Time(Moment::of_day(Time::new(hour, small(&a[1])?, small(&a[2])?, fraction).ok()?, offset)))
    }),
    builtin("date and time", "from|date,time", Some(Kind::DateTime), |_, a| {
        let time = time(if a[1].is_null() { &a[0] } else { &a[1] })?;
        Some(Val::DateTime(Moment { local: date(&a[0])?.to_datetime(time.local.time()), ..time }))
    }),
    builtin("duration", "from", ANY, |_, a| {
        Some(read(&a[0])).filter(|it| matches!(it, Val::Months(_) | Val::Duration(_)))
    }),
    builtin("years and months duration", "from,to", Some(Kind::Months), |_, a| {
        let (from, to) = (date(&a[0])?, date(&a[1])?);
        let months = i64::from(to.year() - from.year()) * 12 + i64::from(to.month() - from.month());
        let is_incomplete = months.signum() * i64::from(to.day() - from.day()) < 0;
        Some(Val::Months(months - if is_incomplete { months.signum() } else { 0 }))
    }),
    builtin("day of year", "date", NUMBER, |_, a| Some(i64::from(date(&a[0])?.day_of_year()).into())),
    builtin("week of year", "date", NUMBER, |_, a| Some(i64::from(date(&a[0])?.iso_week_date().week()).into())),
    builtin("day of week", "date", TEXT, |_, a| Some(date(&a[0])?.strftime("%A").to_string().as_str().into())),
    builtin("month of year", "date", TEXT, |_, a| Some(date(&a[0])?.strftime("%B").to_string().as_str().into())),
    builtin("last day of month", "date", Some(Kind::Date), |_, a| Some(Val::Date(date(&a[0])?.last_of_month()))),
];

fn small(value: &Val) -> Option<i8> {
    value.whole()?.try_into().ok()
}

fn read(value: &Val) -> Val {
    value.text().map_or_else(|| value.clone(), |text| calendar::parse(text).as_ref().into())
}

fn date(value: &Val) -> Option<Date> {
    match read(value) {
        Val::Date(date) => Some(date),
        Val::DateTime(moment) => Some(moment.local.date()),
        _ => None,
    }
}

fn time(value: &Val) -> Option<Moment> {
    match read(value) {
        Val::Date(_) => Some(midnight(Moment::EPOCH.local.date())),
        Val::Time(moment) | Val::DateTime(moment) => Some(Moment::of_day(moment.local.time(), moment.offset)),
        _ => None,
    }
}
