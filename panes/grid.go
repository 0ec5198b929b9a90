package panes

import (
	"slices"

	"github.com/nightlane/nightlane/themes"
)

const (
	minTileWidth, minTileHeight = 36, 4
	// maxTileAspect is the ratio of width to height above which a tile is too flat to read.
	maxTileAspect = 12
	// tileGap is the width between two tiles of a row.
	tileGap = 3
)

// Grid divides a pane into tiles, each of which shows the output of one lane.
type Grid struct {
	size                  Size
	columnCount, rowCount int
}

// NewGrid returns a grid with as many of laneCount tiles as fit in size. It adds columns while the tiles are too flat.
func NewGrid(laneCount int, size Size) Grid {
	maxColumns := min(laneCount, (size.Width+tileGap)/(minTileWidth+tileGap))
	for columnCount := 1; ; columnCount++ {
		rowCount := max((laneCount+columnCount-1)/columnCount, 1)
		tileHeight := size.Height / rowCount
		tooFlat := size.Width/columnCount > maxTileAspect*tileHeight || tileHeight < minTileHeight
		if !tooFlat || columnCount >= maxColumns {
			return Grid{size: size, columnCount: columnCount, rowCount: max(min(rowCount, size.Height/minTileHeight), 1)}
		}
	}
}

// TileCount returns the number of tiles.
func (g Grid) TileCount() int { return g.columnCount * g.rowCount }

// TileHeight returns an upper bound for the height of a tile.
func (g Grid) TileHeight() int { return g.size.Height/g.rowCount + 1 }

func (g Grid) tileWidth() int { return (g.size.Width+tileGap)/g.columnCount - tileGap }

// TileAt returns the index of the tile that contains the cell at x, y.
func (g Grid) TileAt(x, y int) int {
	column := min(max(x, 0)/max(g.tileWidth()+tileGap, 1), g.columnCount-1)
	row := ((y+1)*g.rowCount - 1) / max(g.size.Height, 1)
	return row*g.columnCount + column
}

// DrawTile draws the tile at index: the lane's ID and state, then the last lines of stream.
func (g Grid) DrawTile(t *themes.Theme, stream Stream, index int, selected bool) []string {
	row := index / g.columnCount
	height := (row+1)*g.size.Height/g.rowCount - row*g.size.Height/g.rowCount
	if height == 0 {
		return nil
	}
	tile := make([]string, height)
	tile[0] = drawTitledRule(t, drawLaneTitle(t, stream.Lane, selected), stateCell(t, stream.Lane).String(), g.tileWidth())
	streamHeight := height - 1
	if row < g.rowCount-1 && streamHeight > minTileHeight {
		// A blank line separates this tile from the one below.
		streamHeight--
	}
	copy(tile[1:], Scroll{}.Window(stream.Blocks(t, g.tileWidth()), streamHeight))
	return tile
}

// Join arranges tiles in row-major order.
func (g Grid) Join(tiles [][]string) []string {
	var lines []string
	for row := range slices.Chunk(tiles, g.columnCount) {
		lines = append(lines, joinColumns(row, g.tileWidth(), spaces(tileGap))...)
	}
	return lines
}
