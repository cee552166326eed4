//! Picks out the reads that plainly concern one entry, one default or one class's member.

use super::{Usage, uses_of};
use crate::lang::python::frontend::symbols::{Access, Class, Owner, Use};

/// Each read has the file that it is in.
pub type Reads<'a> = Vec<(&'a str, &'a Use)>;

fn last_segment(dotted: &str) -> &str {
    dotted.rsplit_once('.').map_or(dotted, |(_, last)| last)
}

impl<'a> Usage<'a> {
    /// Adds those of the reads whose access fits.
    pub fn take_if(&mut self, reads: &Reads, fits: impl Fn(&Access) -> bool) {
        for (file, read) in reads.iter().filter(|(_, read)| fits(&read.access)) {
            self.take(file, read);
        }
    }

    /// Lists what may read a name of a module or, if one is given, of a class.
    pub fn reads_of(&self, file: &str, class: Option<&str>, name: &str) -> Reads<'a> {
        match class {
            Some(class) => self.reads_of_member(file, class, name),
            None => uses_of(self.index, self.side, file, name),
        }
    }

    /// Whether another class assigns the same name, so that a read of it may be of that class's.
    pub fn has_namesake(&self, file: &str, class_name: &str, name: &str) -> bool {
        self.index.mentioning(self.side, name).into_iter().any(|(other, symbols)| {
            let mut others = symbols.classes.iter().filter(|class| other != file || class.name != class_name);
            others.any(|class| class.attributes.iter().any(|attribute| attribute == name))
        })
    }

    /// Lists the reads of a member that cannot be of a namesake in another class.
    pub fn sure_reads(&self, file: &str, class_name: &str, name: &str) -> Reads<'a> {
        let mut reads = self.reads_of_member(file, class_name, name);
        if let Some(class) = self.class(file, class_name)
            && self.has_namesake(file, class_name, name)
        {
            let has_subclass = self.has_subclass(class);
            reads.retain(|(other, read)| {
                let is_inside = *other == file && class.lines.contains(&read.span.line);
                match &read.owner {
                    Owner::Module => is_inside,
                    Owner::Object(Some(object)) if object == "self" || object == "cls" => {
                        is_inside && !has_subclass
                    }
                    Owner::Object(Some(object)) => last_segment(object) == last_segment(class_name),
                    Owner::Object(None) => false,
                }
            });
        }
        reads
    }

    fn has_subclass(&self, class: &Class) -> bool {
        let name = last_segment(&class.name);
        let files = self.index.mentioning(self.side, name);
        let classes = files.iter().flat_map(|(_, symbols)| &symbols.classes);
        classes.flat_map(|other| &other.bases).any(|base| last_segment(base) == name)
    }

    pub fn is_enum(&self, file: &str, class_name: &str) -> bool {
        self.class(file, class_name).is_some_and(Class::is_enum)
    }

    /// Adds the uses of a class's member that can be of no other member, and of no other class's.
    pub fn this_member(&mut self, file: &str, class_name: &str, name: &str) {
        let reads = self.sure_reads(file, class_name, name);
        self.take_if(&reads, |_| true);
        if self.is_enum(file, class_name) {
            let mentions = self.reads_of(file, None, class_name);
            self.take_if(&mentions, |access| *access == Access::Iterated);
        } else {
            self.instance_if_read_unnamed(file, class_name, name);
        }
    }
}
