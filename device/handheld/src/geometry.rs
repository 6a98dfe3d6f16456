//! Places on the screen, in pixels from its top left corner.

pub const WIDTH: i16 = 240;
pub const HEIGHT: i16 = 320;
pub const SCREEN: Rect = Rect::new(0, 0, WIDTH, HEIGHT);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i16,
    pub y: i16,
}

impl Point {
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    pub const fn moved(self, right: i16, down: i16) -> Self {
        Self::new(self.x + right, self.y + down)
    }

    /// The distance along whichever axis it is longer on.
    pub fn distance(self, other: Self) -> i16 {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i16,
    pub y: i16,
    pub width: i16,
    pub height: i16,
}

impl Rect {
    pub const fn new(x: i16, y: i16, width: i16, height: i16) -> Self {
        Self { x, y, width, height }
    }

    pub const fn around(middle: Point, width: i16, height: i16) -> Self {
        Self::new(middle.x - width / 2, middle.y - height / 2, width, height)
    }

    /// The first column past it.
    pub const fn right(self) -> i16 {
        self.x + self.width
    }

    /// The first row past it.
    pub const fn bottom(self) -> i16 {
        self.y + self.height
    }

    pub const fn middle(self) -> Point {
        Point::new(self.x + self.width / 2, self.y + self.height / 2)
    }

    /// Larger by `margin` on every side.
    pub const fn grown(self, margin: i16) -> Self {
        Self::new(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)
    }

    /// 0 for a point inside.
    pub fn distance(self, point: Point) -> i16 {
        point.distance(Point::new(point.x.clamp(self.x, self.right() - 1), point.y.clamp(self.y, self.bottom() - 1)))
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (x < right && y < bottom).then_some(Self::new(x, y, right - x, bottom - y))
    }

    /// The smallest rectangle that holds both.
    pub fn joined(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }
}
