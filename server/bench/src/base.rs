//! A generated rule base, in the part of the language that CLIPS and Rego can say as well.

/// The values of every class that has a list of them.
pub const GRADES: [&str; 5] = ["reject", "refer", "basic", "standard", "premium"];

#[derive(Default)]
pub struct Base {
    /// The first imports the others.
    pub files: Vec<File>,
    /// How often a generated case makes a yes/no finding true, before the constraints have their say.
    pub truth_rate: f32,
}

#[derive(Default)]
pub struct File {
    pub findings: Vec<Finding>,
    pub classes: Vec<Class>,
    pub rules: Vec<Rule>,
    /// In an order in which making the premise of one false never breaks an earlier one.
    pub constraints: Vec<Constraint>,
}

pub struct Finding {
    pub name: String,
    /// An `int` from 0 to this; `None` for yes/no.
    pub max: Option<u32>,
}

pub struct Class {
    pub name: String,
    /// One of [`GRADES`], rather than yes/no.
    pub graded: bool,
}

/// `if ALL and (ANY) then NAME = VALUE`.
#[derive(Clone)]
pub struct Rule {
    pub all: Vec<Test>,
    pub any: Vec<String>,
    pub name: String,
    pub value: Value,
    /// It is there to be a fault.
    pub planted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    True,
    False,
    /// An index into [`GRADES`].
    Grade(usize),
}

#[derive(Clone)]
pub enum Test {
    Is(String),
    /// Only of a finding, so that the order in which CLIPS fires rules does not matter.
    Not(String),
    Within(String, u32, u32),
}

/// `PREMISE implies OTHER`, or `PREMISE implies not OTHER`, on yes/no findings.
pub struct Constraint {
    pub premise: String,
    pub other: String,
    pub required: bool,
}

impl Base {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|file| &file.findings)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.files.iter().flat_map(|file| &file.rules)
    }

    pub fn constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.files.iter().flat_map(|file| &file.constraints)
    }
}

impl File {
    /// Declares yes/no findings.
    pub fn flags(&mut self, stem: &str, count: usize) -> Vec<String> {
        let names = numbered(stem, count);
        self.findings.extend(names.iter().map(|name| Finding { name: name.clone(), max: None }));
        names
    }

    pub fn declare_classes(&mut self, names: &[String]) {
        self.classes.extend(names.iter().map(|name| Class { name: name.clone(), graded: false }));
    }
}

impl Test {
    pub fn name(&self) -> &String {
        let (Self::Is(name) | Self::Not(name) | Self::Within(name, ..)) = self;
        name
    }
}

impl Rule {
    pub fn new(all: Vec<Test>, name: &str) -> Self {
        Self { all, any: Vec::new(), name: name.into(), value: Value::True, planted: false }
    }

    pub fn contradicting(&self) -> Self {
        let value = match self.value {
            Value::True => Value::False,
            Value::False => Value::True,
            Value::Grade(grade) => Value::Grade((grade + 1) % GRADES.len()),
        };
        Self { value, ..self.duplicate() }
    }

    pub fn duplicate(&self) -> Self {
        Self { planted: true, ..self.clone() }
    }

    /// A copy that also demands the opposite of its first test.
    pub fn dead(&self) -> Self {
        self.also(match self.all[0].clone() {
            Test::Is(name) => Test::Not(name),
            Test::Not(name) => Test::Is(name),
            Test::Within(name, 0, high) => Test::Within(name, high + 1, high + 1),
            Test::Within(name, low, _) => Test::Within(name, 0, low - 1),
        })
    }

    pub fn also(&self, test: Test) -> Self {
        let mut copy = self.duplicate();
        copy.all.push(test);
        copy
    }
}

pub fn numbered(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{stem}{index}")).collect()
}
