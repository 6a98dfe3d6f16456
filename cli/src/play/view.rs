//! Draws the game, the leaderboard and the hint in the terminal.

use indicatif::HumanCount;
use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint, Layout, Rect, Size},
    style::{Style, Stylize},
    text::{Line, Span, Text},
    widgets::{Block, Clear, Paragraph, Row, Table, Widget, Wrap},
};
use twenty48_client::protocol::{Analysis, Direction, Mode};

use super::{
    advice,
    palette::{ACCENT, BOARD, DANGER, GOLD, MUTED, PAGE, Palette, TEXT},
    session::{Notice, Session},
};
use crate::output::printable;

/// The rows above and below the board.
const HEADER_ROWS: u16 = 3;
const FOOTER_ROWS: u16 = 4;
const SIDE_COLUMNS: u16 = 34;

/// The size of a tile and of the gap around it, in characters.
#[derive(Clone, Copy)]
struct Grid {
    tile: Size,
    gap: Size,
}

impl Grid {
    /// Largest first.
    const ALL: [Self; 3] = [Self::new(11, 5, 2), Self::new(7, 3, 2), Self::new(7, 1, 1)];

    const fn new(width: u16, height: u16, gap: u16) -> Self {
        Self { tile: Size::new(width, height), gap: Size::new(gap, 1) }
    }

    fn size(self) -> Size {
        Size::new(4 * self.tile.width + 5 * self.gap.width, 4 * self.tile.height + 5 * self.gap.height)
    }

    /// The area of a tile. The row and column are fractional while it slides.
    fn place(self, board: Rect, [row, col]: [f32; 2]) -> Rect {
        let along = |cell: f32, tile: u16, gap: u16| gap + (cell * f32::from(tile + gap)).round() as u16;
        let x = board.x + along(col, self.tile.width, self.gap.width);
        let y = board.y + along(row, self.tile.height, self.gap.height);
        Rect::new(x, y, self.tile.width, self.tile.height).intersection(board)
    }
}

/// Draws the whole screen, and returns the area of the footer.
pub fn draw(frame: &mut Frame, session: &Session, palette: Palette) -> Rect {
    let window = frame.area();
    frame.render_widget(Block::new().style(palette.text(TEXT).bg(palette.colour(PAGE))), window);
    let rows = |grid: &Grid| HEADER_ROWS + grid.size().height + FOOTER_ROWS;
    let Some(grid) =
        Grid::ALL.into_iter().find(|grid| grid.size().width <= window.width && rows(grid) <= window.height)
    else {
        frame.render_widget(Paragraph::new("The window is too small.").wrap(Wrap { trim: true }), window);
        return Rect::ZERO;
    };
    let size = grid.size();
    let has_side = size.width + SIDE_COLUMNS <= window.width;
    let width = size.width + if has_side { SIDE_COLUMNS } else { 0 };
    let page = window.centered(Constraint::Length(width), Constraint::Length(rows(&grid)));
    let [header, middle, footer] = page.layout(&Layout::vertical([HEADER_ROWS, size.height, FOOTER_ROWS]));
    let [board, side] = middle.layout(&Layout::horizontal([size.width, width - size.width]));

    draw_header(frame, header, session, palette);
    draw_board(frame, board, grid, session, palette);
    if has_side {
        let [_, side] = side.layout(&Layout::horizontal([3, SIDE_COLUMNS - 3]));
        let hint_rows = if session.hint.is_some() { 6 } else { 0 };
        let [leaders, hint] = side.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(hint_rows)]));
        draw_leaders(frame, leaders, session, palette);
        if let Some(analysis) = &session.hint {
            draw_hint(frame, hint, analysis, palette);
        }
    }
    draw_footer(frame, footer, session, palette);
    footer
}

/// Redraws the last frame with a waiting notice in its footer. The session cannot be read while a request borrows it.
pub fn draw_waiting(frame: &mut Frame, shown: Buffer, footer: Rect, palette: Palette) {
    let footer = if shown.area == frame.area() {
        *frame.buffer_mut() = shown;
        footer
    } else {
        frame.area()
    };
    let mut lines = vec![Line::default(); usize::from(footer.width > 70)];
    lines.push("Waiting for the server. Press q to quit.".into());
    let style = palette.text(TEXT).bg(palette.colour(PAGE));
    frame.render_widget(Clear, footer);
    frame.render_widget(Paragraph::new(lines).style(style).wrap(Wrap { trim: true }), footer);
}

fn draw_header(frame: &mut Frame, area: Rect, session: &Session, palette: Palette) {
    let (game, player) = (session.game(), &session.account.player);
    let (kind, best) = match (game.mode, game.assisted) {
        (Mode::Practice | Mode::Unknown, _) => (game.mode.name(), player.best_score),
        (_, true) => ("assisted", player.best_score),
        _ => ("ranked", player.best_score.max(game.score)),
    };
    let muted = palette.text(MUTED);
    let figure = |label: &'static str, number: u32| {
        Line::from(vec![Span::styled(label, muted), HumanCount(number.into()).to_string().bold()]).right_aligned()
    };
    let figures = Text::from(vec![figure("Score ", game.score), figure("Best ", best)]);
    let columns = [Constraint::Fill(1), Constraint::Length(figures.width() as u16 + 1)];
    let [left, right] = area.layout(&Layout::horizontal(columns));
    let title =
        Line::from(vec![Span::styled(" 2048 ", palette.tile(2048).bold()), " ".into(), printable(&player.name).bold()]);
    frame.render_widget(Paragraph::new(vec![title, Line::styled(format!("{kind}, turn {}", game.turn), muted)]), left);
    frame.render_widget(figures, right);
}

fn draw_board(frame: &mut Frame, area: Rect, grid: Grid, session: &Session, palette: Palette) {
    frame.render_widget(Block::new().bg(palette.colour(BOARD)), area);
    let mut draw_tile = |place: [f32; 2], value: u32| {
        let area = grid.place(area, place);
        let label = if value == 0 { "·".into() } else { value.to_string() };
        let mut lines = vec![Line::default(); usize::from(grid.tile.height / 2)];
        lines.push(label.into());
        frame.render_widget(Clear, area);
        frame.render_widget(Paragraph::new(lines).centered().style(palette.tile(value).bold()), area);
    };
    let (progress, board, slides) = session.sliding().unwrap_or((1.0, session.game().board, &[]));
    for (row, values) in (0..).zip(board.values()) {
        for (col, value) in (0..).zip(values) {
            let has_left = slides.iter().any(|slide| slide.from == [row, col]);
            draw_tile([row, col].map(f32::from), if has_left { 0 } else { value });
        }
    }
    for slide in slides {
        let along = |axis: usize| f32::from(slide.from[axis]) * (1.0 - progress) + f32::from(slide.to[axis]) * progress;
        draw_tile([along(0), along(1)], slide.value);
    }
}

fn draw_leaders(frame: &mut Frame, area: Rect, session: &Session, palette: Palette) {
    let entries = &session.leaders.page().entries;
    let rows = entries.iter().map(|entry| {
        let mine = entry.player.id == session.account.player.id;
        Row::new([
            Line::styled(entry.rank.to_string(), palette.text(MUTED)),
            printable(&entry.player.name).into(),
            Line::from(HumanCount(entry.score.into()).to_string()).right_aligned(),
        ])
        .style(if mine { palette.text(GOLD) } else { Style::new() })
    });
    let widths = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(9)];
    let list = titled(frame, area, "Leaderboard", palette);
    frame.render_widget(Table::new(rows, widths), list);
    if entries.is_empty() {
        frame.render_widget(Line::styled("Nobody yet. Be the first!", palette.text(MUTED)), list);
    }
}

fn draw_hint(frame: &mut Frame, area: Rect, analysis: &Analysis, palette: Palette) {
    let rows = analysis.moves.iter().enumerate().map(|(place, rated)| {
        let verdict = Line::from(advice::verdict(analysis, place)).right_aligned();
        Row::new([arrow(rated.direction).into(), verdict]).style(palette.text(if place == 0 { GOLD } else { MUTED }))
    });
    let list = titled(frame, area, "Hint", palette);
    frame.render_widget(Table::new(rows, [Constraint::Length(8), Constraint::Fill(1)]), list);
}

/// Draws a heading, and returns the area under it.
fn titled(frame: &mut Frame, area: Rect, title: &str, palette: Palette) -> Rect {
    let [heading, rest] = area.layout(&Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]));
    let rule = Line::styled("─".repeat(area.width.into()), Style::new().fg(palette.tile(0).fg.unwrap_or_default()));
    frame.render_widget(Paragraph::new(vec![Line::styled(title, palette.text(ACCENT).bold()), rule]), heading);
    rest
}

fn draw_footer(frame: &mut Frame, area: Rect, session: &Session, palette: Palette) {
    let keys = [("←↑↓→", "move"), ("?", "hint"), ("u", "undo"), ("n", "new"), ("p", "pair"), ("q", "quit")];
    let keys = keys.into_iter().filter(|&(key, _)| key != "u" || session.game().mode == Mode::Practice).flat_map(
        |(key, does)| {
            [
                Span::styled(key, palette.text(ACCENT).bold()),
                Span::styled(format!("\u{a0}{does}  "), palette.text(MUTED)),
            ]
        },
    );
    let keys: Line = keys.collect();
    let rows_left = area.height.saturating_sub(rows_of(keys.clone(), area));
    let hint = session.hint.as_ref().and_then(advice::sentences).unwrap_or_default();
    let (notice, colour) = match &session.notice {
        Some(Notice::Plain(text)) => (text.as_str(), TEXT),
        Some(Notice::Cheer(text) | Notice::Code(text)) => (text.as_str(), GOLD),
        Some(Notice::Trouble(text)) => (text.as_str(), DANGER),
        None => (first_sentences(&hint, Rect { height: rows_left, ..area }), GOLD),
    };
    // A narrow window has no room for a blank line above the notice.
    let mut lines = vec![Line::default(); usize::from(area.width > 70 && rows_of(notice.into(), area) < rows_left)];
    lines.extend([Line::styled(notice, palette.text(colour)), keys]);
    frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), area);
}

/// As many whole sentences from the start of a text as fit in an area, and at least one.
fn first_sentences(text: &str, area: Rect) -> &str {
    match text.rfind(". ") {
        Some(stop) if rows_of(text.into(), area) > area.height => first_sentences(&text[..=stop], area),
        _ => text,
    }
}

/// The rows that a line takes when it is wrapped in an area, up to one more than the area has.
fn rows_of(line: Line, area: Rect) -> u16 {
    let mut trial = Buffer::empty(Rect::new(0, 0, area.width, area.height + 1));
    Paragraph::new(line).wrap(Wrap { trim: true }).render(trial.area, &mut trial);
    let last = trial.content.iter().rposition(|cell| cell.symbol() != " ");
    last.map_or(0, |index| trial.pos_of(index).1 + 1)
}

fn arrow(direction: Direction) -> &'static str {
    match direction {
        Direction::Up => "↑ up",
        Direction::Right => "→ right",
        Direction::Down => "↓ down",
        Direction::Left => "← left",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_loses_its_last_sentences_where_they_would_hide_the_keys() {
        let hint = "Push left. Pushing up is about as good. The engine's chance of 2048 is 93% after pushing left.";
        let shown = |width, height| first_sentences(hint, Rect::new(3, 12, width, height));
        assert_eq!(shown(72, 3), hint);
        assert_eq!(shown(33, 2), "Push left. Pushing up is about as good.");
        assert_eq!([shown(33, 1), shown(33, 0)], ["Push left."; 2]);
    }
}
